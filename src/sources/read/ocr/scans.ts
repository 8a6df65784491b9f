/** How many pages of one file OCR has read, and how many it could not. */
export interface Scans {
  read: number;
  failed: number;
}

const MOST = { read: 300, failed: 5 };

/** OCR takes seconds a page. It stops at the limit, and sooner in a file whose pages it mostly cannot read. */
export const mayScan = ({ read, failed }: Scans): boolean => read < MOST.read && failed < MOST.failed + read;
