# make                build/rocesim and librocesim; installs nothing
# make demo           two models at 1:1, 4:1 \ these two first install any
# make test           every test             / missing Debian or Ubuntu packages
# make install        takes PREFIX and DESTDIR, as `make uninstall` does
# make dist           a tarball in build/
# make bench          the benchmark; it takes HTSIM_ROCE=PATH, HTSIM_UEC=PATH and REPEATS=N
# make bench-studies  the tuner against other searches, and two workers against one
# make validate       docs/validation.md and its plot, by rerunning every comparison with an outside figure
# make fuzz           each reader under libFuzzer, for FUZZ_SECONDS
# make lint, format   the linters; the formatters
# make docs           docs/scenario-keys.md, from the key table
#
# MPI=no leaves Open MPI out; by default it is used if it is installed.
# CHART_JS=PATH names chart.min.js of Chart.js 3, where Debian's package is not there.
# RUFF=PATH names the ruff that lint and format use; by default micromamba fetches one into build/.
# VARIANT=debug, sanitize (ASan and UBSan) or threads (TSan) builds in that folder under build/.

VERSION := $(shell sed -n 's/.*ROCESIM_VERSION "\(.*\)"/\1/p' include/rocesim/rocesim.h)
SONAME := librocesim.so.$(firstword $(subst ., ,$(VERSION)))
VARIANT ?=
BUILD := build$(if $(VARIANT),/$(VARIANT))
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
MAKEFLAGS += --no-print-directory
IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))

CFLAGS ?= -O2 -g $(if $(VARIANT)$(IS_CLANG),,-flto=auto -ffat-lto-objects)
FLAGS_debug := -O0 -DCHECK_JSON_PATHS
FLAGS_sanitize := -O1 -DCHECK_JSON_PATHS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FLAGS_fuzz := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link
FLAGS_threads := -O1 -fsanitize=thread
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
            -Wno-missing-field-initializers $(if $(IS_CLANG),,-Wno-format-truncation) $(if $(WERROR),-Werror)

LIBRARY_PACKAGES := hdf5 gsl yaml-0.1 jansson libprotobuf-c zlib
LIBRARY_LIBS := -lcsv -ldeflate -lresolv -lm -pthread
MPI ?= $(if $(shell pkg-config --exists ompi-c 2>/dev/null && echo yes),yes,no)
PACKAGES := $(LIBRARY_PACKAGES) libpcap $(if $(filter yes,$(MPI)),ompi-c)
# The shared libev also defines libevent's functions, and Open MPI crashes if it is given those.
LIBS := -Wl,--as-needed $(if $(filter yes,$(MPI)),-l:libev.a,-lev) -lmicrohttpd \
        $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) $(LIBRARY_LIBS)
LANGUAGE := -std=gnu17 -D_GNU_SOURCE $(if $(filter yes,$(MPI)),-DWITH_MPI) -Iinclude -Isrc -Itests -Ivalidation \
            -isystem $(BUILD)/obj/protobuf \
            $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
# Pairing neighbouring counters into vector stores stalls the loads that follow them.
TUNING := -fno-tree-slp-vectorize $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-mprfchw)
# Fused multiply-adds would round differently from build to build, and change the digest.
ALL_CFLAGS := $(LANGUAGE) $(WARNINGS) $(TUNING) -ffp-contract=off -pthread -fPIC -fno-semantic-interposition \
              $(CPPFLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))

# GCC drops `#pragma GCC unroll` when it optimizes at link time, and the sort depends on it.
$(BUILD)/obj/src/core/engine/event_sort.o: private ALL_CFLAGS += -fno-lto

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
SOURCES := $(sort $(shell find src -name '*.c'))
HEADERS := $(sort $(shell find include src -name '*.h'))
C_FILES := $(SOURCES) $(HEADERS) $(wildcard $(foreach d,tests/* bench examples fuzz scripts validation,$(d)/*.[ch]))
WEB_FILES := src/apps/web/assets src/apps/web/chart.d.ts tests/config/schema.js eslint.config.js
PYTHON_FILES := setup.py $(wildcard python/*/*.py examples/*.py tests/*/*.py tests/*/*/*.py)
SHELL_SCRIPTS := .ci/run examples/study.sbatch $(filter-out %.c,$(wildcard scripts/*))
BUNDLED := $(sort $(wildcard scenarios/*.yaml lessons/*.yaml models/*/*.yaml))
ASSETS := $(sort $(wildcard src/apps/web/assets/*))
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
GENERATED := $(addprefix $(BUILD)/obj/,bundled_files.o web_assets.o identity.o protobuf/chakra.pb-c.o)

# Everything but main. Each program, and the public library, takes from it what it needs.
PARTS := $(BUILD)/parts.a
VALIDATION_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard validation/*.c)))
TEST_SOURCES := $(if $(filter threads,$(VARIANT)),tests/core/test_threads.c tests/core/test_engine.c, \
                $(wildcard tests/*/test_*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
# The browser's tests are of the pages, which no variant changes.
WEB_TESTS := $(if $(VARIANT),$(if $(filter sanitize,$(VARIANT)),tests/apps/web/test_server.py),$(wildcard tests/apps/web/test_*.py tests/python/test_*.py))
FUZZERS := $(patsubst fuzz/%.c,build/fuzz/%,$(filter-out fuzz/fuzz.c,$(wildcard fuzz/*.c)))
TOOLS := $(addprefix $(BUILD)/,bench/bench bench/fast bench/instructions bench/on_oracle bench/studies bench/uec validation/validate)
RUFF ?= build/ruff/bin/ruff
FUZZ_SECONDS ?= 600
REPEATS ?= 3

LINK = mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

.PHONY: all demo test tools bench bench-studies fuzz validate lint format docs clean libraries
.DELETE_ON_ERROR:
.SECONDARY: $(call objects,$(filter %.c,$(C_FILES)))

all: $(BUILD)/rocesim $(if $(VARIANT),,build/librocesim.a build/librocesim.so)

# A second make reads pkg-config again, after the packages are in place.
demo:
	@scripts/setup build
	@$(MAKE) $(JOBS) all
	$(BUILD)/rocesim compare dense-model mixture-of-experts --vary topology.oversubscription=1:1,4:1 \
	    --seeds 3 -o results/demo

test:
	@scripts/setup build test
	@$(MAKE) $(JOBS) all $(TESTS)
	@scripts/run-tests $(BUILD) $(WEB_TESTS) $(TESTS)

tools: $(TOOLS)

bench: $(BUILD)/rocesim $(addprefix $(BUILD)/bench/,bench on_oracle fast instructions uec)
	@scripts/setup bench
	@cd $(BUILD)/bench && ./bench "$(abspath $(BUILD))" "$(CURDIR)/bench/cases" $(REPEATS) \
	    $(if $(HTSIM_ROCE),"$(abspath $(HTSIM_ROCE))")
	@cd $(BUILD)/bench && ./instructions "$(abspath $<)" "$(CURDIR)/bench/cases"
	@$(if $(HTSIM_UEC),cd $(BUILD)/bench && ./uec "$(abspath $<)" "$(abspath $(HTSIM_UEC))" $(REPEATS))
	@cd $(BUILD)/bench && ./fast "$(abspath $<)" "$(CURDIR)/bench/cases"

bench-studies: $(BUILD)/rocesim $(BUILD)/bench/studies
	@cd $(BUILD)/bench && rm -rf searches workers && \
	    ./studies "$(abspath $<)" $(REPEATS) ecn-tuning $(foreach f,$(wildcard bench/cases/tune-*),"$(abspath $(f))")

fuzz:
	@scripts/setup build fuzz
	@$(MAKE) $(JOBS) VARIANT=fuzz CC=clang $(FUZZERS)
	@printf '%s\n' $(FUZZERS) | xargs -P $(shell nproc) -n 1 scripts/fuzz $(FUZZ_SECONDS)

validate:
	@scripts/setup build
	@$(MAKE) $(JOBS) $(BUILD)/validation/validate
	$(BUILD)/validation/validate validation $(BUILD) >$(BUILD)/validation.md
	@cp $(BUILD)/validation.md $(BUILD)/nccl-tests.svg $(BUILD)/slowdown.svg docs/

lint: $(BUILD)/scripts/key_reference $(BUILD)/rocesim.bash node_modules $(filter build/%,$(RUFF))
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P $(shell nproc) -I {} clang-tidy --quiet {} -- $(LANGUAGE) 2>&1 >$(BUILD)/tidy.log | \
	    { grep -v ' generated\.$$' || true; }; cat $(BUILD)/tidy.log; test ! -s $(BUILD)/tidy.log
	shellcheck -s bash $(SHELL_SCRIPTS) $(BUILD)/rocesim.bash
	$(RUFF) format --quiet --check $(PYTHON_FILES)
	$(RUFF) check --quiet $(PYTHON_FILES)
	/usr/bin/python3 -m mypy --no-error-summary
	npx prettier --log-level warn --check $(WEB_FILES)
	npx eslint $(filter-out %.ts,$(WEB_FILES))
	npx tsc
	scripts/check-layers
	$< | diff -u docs/scenario-keys.md - || { echo 'The key table has changed; run `make docs`.'; false; }

format: node_modules $(filter build/%,$(RUFF))
	@clang-format -i $(C_FILES)
	@$(RUFF) format --quiet $(PYTHON_FILES)
	@npx prettier --log-level warn --write $(WEB_FILES)

docs: $(BUILD)/scripts/key_reference
	$< >docs/scenario-keys.md

clean:
	rm -rf build

# Only the linters and scripts/check-release use Node.js. They need version 18.18 or later.
node_modules: package-lock.json
	npm ci --no-audit --no-fund --silent
	@touch $@

# Debian 12 has no ruff. Its formatting may change with the minor version.
build/ruff/bin/ruff:
	@command -v micromamba >/dev/null || \
	    { echo 'Install micromamba, or install ruff and add RUFF=ruff to this command.' >&2; false; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/ruff" --override-channels --channel conda-forge ruff=0.16

libraries:
	@scripts/setup --check build

$(PARTS): $(call objects,$(filter-out src/apps/cli/main.c,$(SOURCES))) $(GENERATED)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/rocesim: $(call objects,src/apps/cli/main.c) $(PARTS)
	@$(LINK)

# One object, in which only the public functions are visible, makes both libraries.
build/obj/public.o: $(call objects,$(wildcard src/apps/api/*.c)) $(PARTS)
	@$(CC) $(ALL_CFLAGS) -r -nostdlib $(if $(findstring -flto=,$(CFLAGS)),-flinker-output=nolto-rel) -o $@ $^
	@objcopy --wildcard --keep-global-symbol='rocesim_*' $@

build/librocesim.a: build/obj/public.o
	@rm -f $@
	@$(AR) rcs $@ $^

build/librocesim.so: build/obj/public.o
	@$(LINK) -shared -Wl,-soname,$(SONAME)
	@ln -sf $(@F) build/$(SONAME)

# Optimizing each test as a whole would take longer than running it.
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(call objects,$(wildcard tests/support/*.c)) $(PARTS)
	@$(LINK) -fno-lto -lcmocka

$(BUILD)/tests/validation/test_validation $(BUILD)/tests/run/test_fast: $(VALIDATION_OBJECTS)
$(BUILD)/validation/validate: $(call objects,validation/main.c) $(VALIDATION_OBJECTS)
$(BUILD)/bench/bench: $(call objects,bench/bench.c bench/htsim.c bench/process.c)
$(BUILD)/bench/fast: $(call objects,bench/fast.c bench/process.c)
$(BUILD)/bench/instructions: $(call objects,bench/instructions.c bench/process.c)
$(BUILD)/bench/uec: $(call objects,bench/uec.c bench/process.c)
$(BUILD)/bench/studies: $(call objects,bench/studies.c bench/process.c)
$(BUILD)/bench/on_oracle: $(call objects,bench/on_oracle.c tests/support/oracle.c)
$(TOOLS): $(PARTS)
	@$(LINK)

$(FUZZERS): build/fuzz/%: $(call objects,fuzz/%.c fuzz/fuzz.c) $(PARTS)
	@$(LINK) -fsanitize=fuzzer -Wl,--wrap=memory_limit_bytes

$(BUILD)/scripts/%: $(BUILD)/obj/scripts/%.o $(PARTS)
	@$(LINK) -fno-lto

$(BUILD)/obj/bundled_files.c: scripts/bundle $(BUNDLED) $(sort $(dir $(BUNDLED))) | libraries
	@mkdir -p $(@D)
	@$< bundled_files $(BUNDLED) >$@

$(BUILD)/obj/web_assets.c: scripts/bundle $(ASSETS) src/apps/web/assets $(wildcard $(CHART_JS)) | libraries
	@mkdir -p $(@D)
	@$< web_assets $(ASSETS) $(CHART_JS) >$@

$(BUILD)/obj/identity.c: scripts/stamp $(SOURCES) $(HEADERS) $(wildcard src/workload/files/*.proto)
	@mkdir -p $(@D)
	@$^ >$@

$(BUILD)/obj/protobuf/%.pb-c.c $(BUILD)/obj/protobuf/%.pb-c.h: src/workload/files/%.proto | libraries
	@mkdir -p $(@D)
	@protoc-c --proto_path=$(<D) --c_out=$(@D) $<
$(call objects,src/workload/files/chakra.c): $(BUILD)/obj/protobuf/chakra.pb-c.h

$(GENERATED): %.o: %.c
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Installing or removing MPI rebuilds the files that know of it.
$(call objects,src/apps/process_pool/mpi_messages.c tests/apps/test_process_pool.c): $(BUILD)/mpi-$(MPI)
$(BUILD)/mpi-%:
	@mkdir -p $(@D)
	@rm -f $(BUILD)/mpi-*
	@touch $@

$(BUILD)/obj/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

include install.mk
-include $(wildcard $(addprefix $(BUILD)/obj/,*.d */*.d */*/*.d */*/*/*.d */*/*/*/*.d))
