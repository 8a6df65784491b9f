description: >-
  Answers the brief's open questions of public fact with a cited report. Only questions that the user approves are
  sent to the web.
takes: [brief]
gives: report
