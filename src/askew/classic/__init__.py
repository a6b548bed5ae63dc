"""The paper's ten models: their networks, their folders, and how they are trained."""
