description: Talks to the user, chooses the next team and sums up. It never does a team's work.
takes: []
gives: decision
