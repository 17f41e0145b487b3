//! `doctor --pid` and `--root`: whose rights and whose files.
