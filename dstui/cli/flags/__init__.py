"""Each group of flags, with the settings that it stands for. Light to import."""
