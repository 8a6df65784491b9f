description: >-
  Turns the idea into a brief that the user approves: asks a few sharp questions, challenges the idea, and writes
  scenarios, non-goals and testable acceptance criteria.
takes: [idea]
uses: [report]
gives: brief
gates: [approval]
