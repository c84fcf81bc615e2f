"""The dialogs in which edits are composed, each with a preview of what it would do."""
