# PyInstaller lends its classes only to a spec file that it runs.
from release.program import assemble

assemble()
