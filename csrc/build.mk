# Compiles lamina into $(BUILD), laid out like an installed copy. Run it through the Makefile.
#
#   NAME.c          compiled once
#   NAME.kernel.c   compiled once per instruction set (base/dispatch.h)
#   NAME.lanes.c    compiled once per instruction set and kind of lane (linalg/lanes.h)

ISAS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
# Threads share work in the same way on every instruction set, so one is enough to find races.
ifeq ($(SANITIZE),thread)
ISAS := baseline
override CPPFLAGS += -DLAM_BASELINE_ONLY
endif
avx2_FLAGS := -mavx2 -mfma
avx512_FLAGS := $(avx2_FLAGS) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512
LANES := f32 f64 single

# Heavy libraries link into modules of their own, lamina.core.NAME, which load on first use.
# A module whose libraries are absent is left out.
OPTIONAL := canvas picture hdf5 mat5 npz jpegls editor mpi
canvas_SOURCES := csrc/draw/% csrc/bind/canvas%
canvas_LIBRARIES := cairo
picture_SOURCES := csrc/io/picture% csrc/bind/picture%
picture_LIBRARIES := libpng 'libtiff-4 >= 4.5' libjpeg stb
jpegls_SOURCES := csrc/io/jpegls% csrc/bind/jpegls%
jpegls_LIBRARIES := charls
hdf5_SOURCES := csrc/io/hdf5% csrc/bind/hdf5%
hdf5_LIBRARIES := hdf5 libdeflate
mat5_SOURCES := csrc/io/mat5% csrc/bind/mat5%
mat5_LIBRARIES := matio zlib
npz_SOURCES := csrc/io/npz% csrc/bind/npz%
npz_LIBRARIES := libzip
editor_SOURCES := csrc/bind/editor%
editor_LIBRARIES := libedit
mpi_SOURCES := csrc/bind/mpi%
mpi_LIBRARIES := mpich
PRESENT := $(foreach name,$(OPTIONAL),$(shell pkg-config --exists $($(name)_LIBRARIES) && echo $(name)))

INCLUDES := $(shell pkg-config --cflags lua5.4 openblas lapacke \
  $(foreach name,$(PRESENT),$($(name)_LIBRARIES)))
SANITIZERS := $(if $(filter thread,$(SANITIZE)),-fsanitize=thread, \
  $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all))
# A kernel's vectors must stay in registers, or it runs thirty times slower. Its loads and stores of
# the heap are still checked, and so is its arithmetic.
KERNEL_SANITIZERS := $(if $(filter-out thread,$(SANITIZE)),-O2 -fno-sanitize-address-use-after-scope \
  -fno-sanitize=alignment -fno-sanitize=null -fno-sanitize=pointer-overflow -fno-sanitize=object-size)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Icsrc $(patsubst -I%,-isystem %,$(INCLUDES)) \
  -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wno-psabi
COMPILE = $(CC) $(LANGUAGE) -ffp-contract=fast -fno-trapping-math -fno-math-errno -fPIC \
  -fno-semantic-interposition -pthread $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) -pthread $(SANITIZERS) $(LDFLAGS) -o $@

SOURCES := $(wildcard csrc/*/*.c)
HOST := $(filter csrc/host/%,$(SOURCES))
LIBRARY := csrc/host/engine.c csrc/host/exchange.c
CORE := $(filter-out $(HOST) $(foreach name,$(OPTIONAL),$($(name)_SOURCES)),$(SOURCES))

# front_alone.kernel.c stands in for these.
WIDE_ONLY := $(foreach isa,$(ISAS),%/front.single-$(isa).o %/panel.single-$(isa).o)

objects = $(filter-out $(WIDE_ONLY), \
  $(patsubst csrc/%.c,$(BUILD)/obj/%.o,$(filter-out %.kernel.c %.lanes.c,$1)) \
  $(foreach isa,$(ISAS), \
    $(patsubst csrc/%.kernel.c,$(BUILD)/obj/%.$(isa).o,$(filter %.kernel.c,$1)) \
    $(foreach lane,$(LANES), \
      $(patsubst csrc/%.lanes.c,$(BUILD)/obj/%.$(lane)-$(isa).o,$(filter %.lanes.c,$1)))))

MODULES := $(BUILD)/lib/lua/5.4

.PHONY: all flags
all: $(BUILD)/lamina $(BUILD)/share/lua/5.4/lamina $(MODULES)/lamina.so \
  $(PRESENT:%=$(MODULES)/lamina/core/%.so) \
  $(BUILD)/lib/liblamina.so $(BUILD)/lib/pkgconfig/lamina.pc $(BUILD)/include/lamina.h \
  $(BUILD)/share/man/man1/lamina.1
	@:

# For the linter.
flags:
	@echo $(LANGUAGE) -Icsrc/host

define announce
@mkdir -p $(@D)
@echo "  $@"
endef

$(BUILD)/lamina: | $(BUILD)/bin/lamina
	@ln -sf bin/lamina $@

$(BUILD)/share/lua/5.4/lamina:
	@mkdir -p $(@D)
	@ln -sfnr lua/lamina $@

$(BUILD)/bin/lamina: $(call objects,$(filter-out $(LIBRARY),$(HOST)))
	$(announce)
	@$(LINK) $^ $(shell pkg-config --libs lua5.4)

$(BUILD)/lib/liblamina.so.0: $(call objects,$(LIBRARY) csrc/host/heap.c csrc/host/paths.c) $(MODULES)/lamina.so
	$(announce)
	@$(LINK) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN/lua/5.4' $^ $(shell pkg-config --libs lua5.4)

$(BUILD)/lib/liblamina.so: | $(BUILD)/lib/liblamina.so.0
	@ln -sf liblamina.so.0 $@

$(BUILD)/lib/pkgconfig/lamina.pc: csrc/host/lamina.pc.in lua/lamina/init.lua
	$(announce)
	@sed "s/@VERSION@/$(VERSION)/; s/ @SANITIZERS@/$(if $(strip $(SANITIZERS)), $(strip $(SANITIZERS)))/" $< >$@

$(BUILD)/include/lamina.h: csrc/host/lamina.h
	$(announce)
	@cp $< $@

$(BUILD)/share/man/man1/lamina.1: tools/man-page.lua $(wildcard lua/lamina/cli/*.lua) \
  | $(BUILD)/lamina $(BUILD)/share/lua/5.4/lamina $(MODULES)/lamina.so
	$(announce)
	@$(BUILD)/lamina $< $@

# Lua's all-in-one searcher finds every luaopen_lamina_* here. Unloading it would pull the code from
# under OpenBLAS's threads, hence nodelete.
$(MODULES)/lamina.so: $(call objects,$(CORE))
	$(announce)
	@$(LINK) -shared -Wl,-soname,lamina.so,-z,nodelete,-Bsymbolic $^ \
	  $(shell pkg-config --libs openblas lapacke) -lm

$(foreach name,$(PRESENT), \
  $(eval $(MODULES)/lamina/core/$(name).so: $(call objects,$(filter $($(name)_SOURCES),$(SOURCES)))))
$(MODULES)/lamina/core/%.so: $(MODULES)/lamina.so
	$(announce)
	@$(LINK) -shared -Wl,-z,nodelete,-rpath,'$$ORIGIN/../..' $(filter %.o,$^) $< \
	  $(shell pkg-config --libs $($*_LIBRARIES)) -lm

$(BUILD)/obj/%.o: csrc/%.c csrc/build.mk
	$(announce)
	@$(COMPILE)

define variant
$$(BUILD)/obj/%.$1.o: csrc/%.$2.c csrc/build.mk
	$$(announce)
	@$$(COMPILE) $$(KERNEL_SANITIZERS) -DLAM_ISA=$3 $$($3_FLAGS) $4
endef
$(foreach isa,$(ISAS), \
  $(eval $(call variant,$(isa),kernel,$(isa))) \
  $(foreach lane,$(LANES), \
    $(eval $(call variant,$(lane)-$(isa),lanes,$(isa),-DLAM_LANES_$(lane)))))

-include $(wildcard $(BUILD)/obj/*/*.d)
