# make setup     install the Debian packages that are missing
# make           build build/lamina and the Lua module
# make demo      run the studies
# make test      run the specs (SPECS=spec/mesh_spec.lua for some, SANITIZE=1 under ASan and
#                UBSan, SANITIZE=thread for those tagged #threads under ThreadSanitizer)
# make lint      run the linters, the formatters and the type checker; make format rewrites
# make reference rewrite docs/reference from the annotations
# make bench     time lamina beside its peers
# make fuzz      fuzz the readers of files (SECONDS=600, TARGETS="gmsh npy" for some)
# make install   copy to PREFIX, below DESTDIR
# make dist      pack the committed source as build/lamina-VERSION.tar.gz
# make rock      pack it as a source rock, from the git URL in ROCK_URL or this checkout

PREFIX ?= /usr/local
BUILD ?= build$(if $(SANITIZE),/$(if $(filter thread,$(SANITIZE)),thread,sanitize))
CFLAGS ?= $(if $(SANITIZE),-O1,-O3) -g1
THREADED = --tags=threads $(shell grep -l '[\#]threads' spec/*_spec.lua)
SPECS ?= $(if $(filter thread,$(SANITIZE)),$(THREADED),spec)
SECONDS ?= 600
ROCK_URL ?= git+file://$(CURDIR)
VERSION := $(shell sed -n 's/.*version = "\(.*\)".*/\1/p' lua/lamina/init.lua)

PACKAGES := gcc g++ libc6-dev make pkg-config lua5.4 liblua5.4-dev libopenblas-dev liblapacke-dev \
  libcairo2-dev fonts-dejavu-core libpng-dev libtiff-dev libjpeg-dev libstb-dev \
  libhdf5-dev libdeflate-dev libmatio-dev libzip-dev libedit-dev tmux mpich libmpich-dev \
  libcharls-dev lua-argparse lua-dkjson lua-filesystem lua-busted luarocks git zip

# `make setup demo` must finish the set-up before it compiles, so it stays serial at this level
# and builds through a second, parallel make.
.NOTPARALLEL:
.PHONY: all setup demo test lint format reference bench fuzz install uninstall dist rock clean

export BUILD CFLAGS SANITIZE VERSION

all:
	@$(MAKE) --no-print-directory -f csrc/build.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc))

setup:
	@tools/install-packages $(PACKAGES)

demo: all
	$(BUILD)/lamina modulus study --out $(BUILD)/demo/modulus
	$(BUILD)/lamina thermo study --out $(BUILD)/demo/thermo

test: export LSAN_OPTIONS := suppressions=$(abspath spec/lsan.supp):print_suppressions=0
test: override export LAMINA_CACHE := $(abspath $(BUILD)/test-cache)
test: all
	rm -rf $(BUILD)/test-cache
	LAMINA=$(abspath $(BUILD)/lamina) tools/run-specs $(SPECS)

lint:
	@tools/lint

format:
	@tools/lint --format

reference: all
	rm -rf docs/reference
	$(BUILD)/lamina tools/reference.lua .

bench: all
	@tools/install-packages time
	$(BUILD)/lamina bench/run.lua $(BENCH)

fuzz: all
	@tools/install-packages clang-14 libclang-rt-14-dev
	@$(MAKE) --no-print-directory -f fuzz/build.mk -j$$(nproc) fuzzer \
	  PLAIN=$(BUILD) BUILD=$(BUILD)/fuzz CC=clang-14 SANITIZE=1 CFLAGS='-O1 -g1'
	LAMINA=$(BUILD)/lamina fuzz/run $(BUILD)/fuzz $(SECONDS) $(TARGETS)

install: all
	install -D -m 755 $(BUILD)/bin/lamina "$(DESTDIR)$(PREFIX)/bin/lamina"
	cd $(BUILD) && find -L include lib share -type f ! -name liblamina.so \
	  -exec install -D -m 644 {} "$(DESTDIR)$(PREFIX)/{}" \;
	ln -sf liblamina.so.0 "$(DESTDIR)$(PREFIX)/lib/liblamina.so"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && \
	  rm -rf bin/lamina lib/lua/5.4/lamina.so lib/lua/5.4/lamina share/lua/5.4/lamina \
	    include/lamina.h lib/liblamina.so lib/liblamina.so.0 lib/pkgconfig/lamina.pc \
	    share/man/man1/lamina.1

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=lamina-$(VERSION)/ -o $(BUILD)/lamina-$(VERSION).tar.gz HEAD

rock:
	@mkdir -p $(BUILD)
	sed 's|^version = .*|version = "$(VERSION)-1"|; s|url = ".*"|url = "$(ROCK_URL)"|' \
	  rocks/lamina-dev-1.rockspec >$(BUILD)/lamina-$(VERSION)-1.rockspec
	cd $(BUILD) && luarocks --lua-version 5.4 pack lamina-$(VERSION)-1.rockspec

clean:
	rm -rf $(BUILD)
