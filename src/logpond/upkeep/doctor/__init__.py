"""Finding what is wrong with a project, and making its files follow the catalog again."""
