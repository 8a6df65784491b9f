description: >-
  Designs what people will see in a browser: studies the app's look, offers three directions for the user to pick
  from, and finishes one as a reviewed HTML mockup. Not for a change with no interface.
takes: [brief]
gives: design
gates: [render]
