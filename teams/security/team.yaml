description: >-
  Attacks the built feature within an authorised scope, and checks its headers, cookies, exposed files, dependencies and
  secrets. Gives a verdict on one commit.
takes: [feature]
uses: [brief]
gives: security
gates: [verdict]
