description: >-
  Builds the approved brief test-first, has it reviewed, and commits it. Also fixes the blocking findings of QA and
  Security, with a regression test for each.
takes: [brief]
uses: [design]
gives: feature
gates: [tests]
