"""Tables, figures and documents, shared by the window and the command line."""
