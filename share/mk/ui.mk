# The screen tools: uiautomator's XML, Unicode case folding, and pictures.

PKGS_BUILD += libexpat1-dev libutf8proc-dev libstb-dev
LIBS += expat libutf8proc stb
