"""Help with writing and sharing rules, for the Workbench, other editors and the command line."""
