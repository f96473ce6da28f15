"""Installing and hosting: the package, the module, the proxies and the container files."""
