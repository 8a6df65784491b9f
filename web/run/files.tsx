// A run's stored files: screenshots, mockups and exports.
import { type ReactNode, useEffect, useState } from "react";
import { download, filePath } from "../api/client.ts";
import { useAction, useFile } from "../api/hooks.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { useSize } from "../ui/hooks.ts";
import { Failure, Pending } from "../ui/states.tsx";
import { useRun } from "./context.ts";

const FORMAT_NAMES = { pdf: "PDF", docx: "Word", html: "HTML", md: "Markdown", json: "JSON" };
export const SCREEN_WIDTHS = { desktop: 1024, phone: 390 };

export function Exports({ formats }: { formats: (keyof typeof FORMAT_NAMES)[] }) {
  const { id } = useRun().run;
  const save = useAction((format: string) => download(`/runs/${id}/report?format=${format}`, `report-${id}.${format}`));
  return (
    <section className="exports">
      <h2 className="label">{save.busy ? "Exporting…" : "Export"}</h2>
      <div className="row">
        {formats.map((format) => (
          <button type="button" key={format} onClick={() => save.run(format)}>
            {FORMAT_NAMES[format]}
          </button>
        ))}
      </div>
      <Failure error={save.error} />
    </section>
  );
}

export function Screenshot({ name, about }: { name: string; about: string }) {
  const path = filePath(useRun().run.id, name);
  return (
    <Picture path={path} title={about} alt={`Screenshot: ${about}`} fallback={(error) => <Pending error={error} />} />
  );
}

interface PictureProps {
  path: string;
  title: string;
  alt: string;
  /** Shown while it loads, or if it cannot. */
  fallback(error?: Error): ReactNode;
}

/** A PNG from the API, which opens at full size. */
export function Picture({ path, title, alt, fallback }: PictureProps) {
  const { data: image, error } = useFile(path, (response) => response.blob());
  const [url, setUrl] = useState<string>();
  const [enlarged, setEnlarged] = useState(false);
  useEffect(() => {
    if (!image) return;
    const made = URL.createObjectURL(new Blob([image], { type: "image/png" }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [image]);

  if (!url || !image) return fallback(error);
  return (
    <>
      <button type="button" className="screenshot" onClick={() => setEnlarged(true)}>
        <img src={url} alt={alt} />
      </button>
      {enlarged && (
        <Dialog title={title} shape="wide" onClose={() => setEnlarged(false)}>
          <img src={url} alt={alt} />
        </Dialog>
      )}
    </>
  );
}

/** A mockup laid out for a screen of `screenWidth` pixels, or for the room that it has, and scaled to fit. */
export function Mockup({ name, title, screenWidth }: { name: string; title: string; screenWidth?: number }) {
  const { data: html, error } = useFile(filePath(useRun().run.id, name), (response) => response.text());
  const { ref, width, height } = useSize();
  if (html === undefined) return <Pending error={error} />;
  const scale = screenWidth && width ? Math.min(1, width / screenWidth) : 1;
  return (
    <div className="mockup" ref={ref}>
      <iframe
        key={name}
        title={`Mockup: ${title}`}
        src="/mockup-frame"
        sandbox="allow-scripts"
        style={{ width: screenWidth ?? "100%", height: height / scale, scale: `${scale}` }}
        // The frame has no origin to name.
        onLoad={({ currentTarget }) => currentTarget.contentWindow?.postMessage(html, "*")}
      />
    </div>
  );
}
