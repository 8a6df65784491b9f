import { expect, test } from "vitest";
import { describeInBothModes, openNode, testRun } from "../cluster/modes.ts";

describeInBothModes("searching runs", (freshEnv) => {
  test("finds the titles that hold every word, in any order, case and script", async () => {
    const service = await openNode(await freshEnv(), async () => {});
    const titles = ["Tidal power in Orkney", "Über die Gezeiten", "Приливы и Луна", "潮汐発電とは", "100% wind"];
    for (const title of titles) await service.start({ ...testRun(), title });
    const found = async (search) => (await service.list({ limit: 9, offset: 0, search })).map(({ topic }) => topic);

    for (const [index, search] of ["ORKNEY  tid", "über", "луна ПРИЛИВ", "発電", "%"].entries()) {
      expect(await found(search)).toEqual([titles[index]]);
    }
    expect(await found("tidal wind")).toEqual([]);
  });
});
