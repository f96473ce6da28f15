"""`tablewarden start`: the service on a GM's own computer, with a start page and no terminal."""
