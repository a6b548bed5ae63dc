"""Finding a rewording that changes the answer: substitutes, constraints, an oracle and a search."""
