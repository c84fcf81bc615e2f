"""Reading and writing files safely, whatever they hold. Nothing here imports numpy."""
