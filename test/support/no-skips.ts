/** A reporter for CI, where every program is installed and so a skip is a failure. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const count = (state) => modules.flatMap((module) => [...module.children.allTests(state)]);
    const skipped = count("skipped");
    for (const test of skipped) console.error(`Skipped: ${test.fullName}`);
    console.log(`${count("passed").length} passed, ${count("failed").length} failed, ${skipped.length} skipped`);
    if (skipped.length > 0) process.exitCode = 1;
  }
}
