# What is installed, and what a tarball holds. The Makefile includes it.

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)

# SOURCE:PLACE, under the prefix. The copies of scenarios and models are to start one's own from.
INSTALLED := build/rocesim:bin/rocesim \
    build/librocesim.so:lib/librocesim.so.$(VERSION) \
    build/librocesim.a:lib/librocesim.a \
    include/rocesim/rocesim.h:include/rocesim/rocesim.h \
    include/rocesim/plugin.h:include/rocesim/plugin.h \
    build/rocesim.1:share/man/man1/rocesim.1 \
    build/rocesim.bash:share/bash-completion/completions/rocesim \
    build/scenario.schema.json:share/rocesim/scenario.schema.json \
    $(foreach f,$(wildcard scenarios/*.yaml models/*/*.yaml examples/*.c examples/*.py examples/*.sbatch),$(f):share/rocesim/$(f)) \
    $(foreach f,README.md $(wildcard docs/*.md docs/*.svg docs/*.png) results/live-view.png,$(f):share/doc/rocesim/$(f))
PKG_CONFIG_FILE := lib/pkgconfig/rocesim.pc
LINKS := lib/$(SONAME) lib/librocesim.so
OWN_FOLDERS := include/rocesim share/rocesim share/doc/rocesim

DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore MANIFEST.in Makefile README.md bench docs eslint.config.js examples fuzz include \
    install.mk lessons models package-lock.json package.json pyproject.toml python results/README.md results/live-view.png ruff.toml \
    scenarios scripts setup.py src tests tsconfig.json validation

.PHONY: install uninstall dist

install: all build/rocesim.1 build/rocesim.bash build/scenario.schema.json
	@for pair in $(INSTALLED); do \
	    mode=644; [ $${pair%:*} != build/rocesim ] || mode=755; \
	    install -D -m $$mode $${pair%:*} "$(ROOT)/$${pair#*:}" || exit; \
	done
	@for link in $(LINKS); do ln -sf librocesim.so.$(VERSION) "$(ROOT)/$$link" || exit; done
	@printf '%s\n' 'prefix=$(PREFIX)' 'Name: rocesim' 'Description: A packet-level simulator of RoCEv2 AI fabrics' \
	    'Version: $(VERSION)' 'Requires.private: $(LIBRARY_PACKAGES)' 'Cflags: -I"$${prefix}/include"' \
	    'Libs: -L"$${prefix}/lib" -lrocesim' 'Libs.private: $(LIBRARY_LIBS)' | \
	    install -D -m 644 /dev/stdin "$(ROOT)/$(PKG_CONFIG_FILE)"
	@echo "Installed in $(ROOT)"

uninstall:
	@for pair in $(INSTALLED) $(LINKS) $(PKG_CONFIG_FILE); do rm -f "$(ROOT)/$${pair#*:}" || exit; done
	@for folder in $(OWN_FOLDERS); do \
	    [ ! -d "$(ROOT)/$$folder" ] || find "$(ROOT)/$$folder" -type d -empty -delete; \
	done

dist:
	@mkdir -p build
	@tar -czf build/rocesim-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --transform='s,^,rocesim-$(VERSION)/,' $(DISTRIBUTED)
	@echo build/rocesim-$(VERSION).tar.gz

build/rocesim.1: build/scripts/manual
	@$< page >$@

build/rocesim.bash: build/scripts/manual
	@$< completion >$@

build/scenario.schema.json: build/scripts/schema
	@$< >$@
