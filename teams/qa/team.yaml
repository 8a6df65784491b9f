description: >-
  Uses the built feature as people will, in a real browser or through its own interface: acceptance criteria,
  accessibility, viewports, load, looks and wording. Gives a verdict on one commit.
takes: [feature, brief]
uses: [design]
gives: qa
gates: [verdict]
