# Installing and packaging. docs/build.md describes what goes where.
LIBDIR ?= $(PREFIX)/lib

MANUAL := $(BUILD)/schedc.1
TARBALL := $(BUILD)/schedc-$(VERSION).tar.gz

.PHONY: install uninstall dist deb

# Paths reach the scripts through the environment, so that any character may be in them.
install uninstall deb: export SCHEDC_BUILD := $(BUILD)
install uninstall deb: export SCHEDC_VERSION := $(VERSION)
install uninstall: export SCHEDC_PREFIX = $(PREFIX)
install uninstall: export SCHEDC_LIBDIR = $(LIBDIR)
install uninstall: export SCHEDC_DESTDIR = $(DESTDIR)

# Built with the rest, so that `sudo make install` leaves no file of root's in the build folder.
all: $(MANUAL)

install: all
	packaging/install.sh install

uninstall:
	packaging/install.sh uninstall

deb: all
	packaging/debian/build.sh

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=schedc-$(VERSION)/ -o $(abspath $(TARBALL)) HEAD

$(MANUAL): $(SCHEDC) $(wildcard packaging/man/*)
	packaging/man/build.sh $(SCHEDC) $(VERSION) > $@
