"""The four tabs. They share a Session, and never import each other."""
