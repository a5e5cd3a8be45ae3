# make          build/rocesim and librocesim; installs nothing
# make demo     the 512-GPU example          \ these two first install any
# make test     every test                   / missing Debian packages
# make bench    the benchmark; it takes HTSIM_ROCE=PATH and REPEATS=N
# make bench-studies   the tuner against other searches, and two workers against one
# make fuzz     each reader under libFuzzer, for FUZZ_SECONDS
# make validate docs/validation.md, by rerunning every comparison with an outside figure
# make lint     the formatter and the linters
# make docs     docs/scenario-keys.md, from the key table
#
# MPI=no leaves Open MPI out; by default it is used if it is installed.
# CHART_JS=PATH names chart.min.js of Chart.js 3, where Debian's package is not there.
# VARIANT=debug, sanitize (ASan and UBSan) or threads (TSan) builds in that folder under build/.

VARIANT ?=
BUILD := build$(if $(VARIANT),/$(VARIANT))
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
MAKEFLAGS += --no-print-directory

CFLAGS ?= -O2 -g $(if $(VARIANT),,-flto=auto -ffat-lto-objects)
FLAGS_debug := -O0
FLAGS_sanitize := -O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FLAGS_fuzz := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link
FLAGS_threads := -O1 -fsanitize=thread
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
            -Wno-missing-field-initializers -Wno-format-truncation $(if $(WERROR),-Werror)

PACKAGES := hdf5 gsl yaml-0.1 jansson libpcap
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lcsv -ldeflate -lm
MPI ?= $(if $(shell pkg-config --exists ompi-c 2>/dev/null && echo yes),yes,no)
MPI_FLAGS := $(if $(filter yes,$(MPI)),-DWITH_MPI $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c)))
# The shared libev also defines libevent's functions, and Open MPI crashes if it is given those.
PROGRAM_LIBS := -lmicrohttpd $(if $(MPI_FLAGS),-l:libev.a $(shell pkg-config --libs ompi-c),-lev)
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -Iinclude -Isrc -Itests -Ivalidation $(PACKAGE_FLAGS) $(MPI_FLAGS)
# Pairing neighbouring counters into vector stores stalls the loads that follow them.
TUNING := -fno-tree-slp-vectorize $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-mprfchw)
# Fused multiply-adds would round differently from build to build, and change the digest.
ALL_CFLAGS := $(LANGUAGE) $(WARNINGS) $(TUNING) -ffp-contract=off -pthread -fPIC -fno-semantic-interposition \
              $(CPPFLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
CLI_SOURCES := $(wildcard src/cli/*.c src/workers/*.c src/web/*.c src/web/*/*.c)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(wildcard src/*/*.c src/*/*/*.c))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/obj/bundled_files.o $(BUILD)/obj/identity.o
BUNDLED := $(sort $(wildcard scenarios/*.yaml lessons/*.yaml models/*/*.yaml))
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
ASSETS := $(sort $(wildcard src/web/assets/*))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
VALIDATION_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard validation/*.c)))
TEST_SOURCES := $(if $(filter threads,$(VARIANT)),tests/test_threads.c tests/test_engine.c,$(wildcard tests/test_*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
# The browser's tests are of the pages, which no variant changes.
WEB_TESTS := $(if $(VARIANT),$(if $(filter sanitize,$(VARIANT)),tests/web/server.test.js),$(wildcard tests/web/*.test.js))
WEB_FILES := src/web/assets src/web/chart.d.ts tests/web eslint.config.js
FUZZERS := $(patsubst %.c,build/fuzz/%,$(notdir $(filter-out fuzz/fuzz.c,$(wildcard fuzz/*.c))))
FUZZ_SECONDS ?= 600
REPEATS ?= 3
C_FILES := $(wildcard include/*/*.h $(foreach d,src/* src/*/* tests tests/* bench fuzz scripts validation,$(d)/*.[ch]))
SHELL_SCRIPTS := .ci/run $(filter-out %.c,$(wildcard scripts/*))

LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

.PHONY: all demo test bench bench-studies fuzz validate lint format docs clean libraries
.DELETE_ON_ERROR:
.SECONDARY: $(call objects,$(filter %.c,$(C_FILES)))

all: $(BUILD)/rocesim $(BUILD)/librocesim.a $(BUILD)/librocesim.so

# A second make reads pkg-config again, after the packages are in place.
demo:
	@scripts/setup build demo
	@$(MAKE) $(JOBS) all
	$(BUILD)/rocesim compare cluster-512 --set jobs.train.size=512MiB --seeds 3 -o results/demo \
	    --vary jobs.train.placement=packed,striped --vary topology.oversubscription=1:1,4:1

test:
	@scripts/setup build test
	@$(MAKE) $(JOBS) all node_modules $(TESTS)
	@$(if $(VARIANT),,scripts/check-examples)
	@scripts/run-tests $(BUILD) $(WEB_TESTS) $(TESTS)

bench: $(BUILD)/rocesim $(BUILD)/bench/bench $(BUILD)/bench/on_oracle
	@cd $(BUILD)/bench && ./bench "$(abspath $(BUILD))" "$(CURDIR)/bench/cases" $(REPEATS) \
	    $(if $(HTSIM_ROCE),"$(abspath $(HTSIM_ROCE))")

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
	$(BUILD)/validation/validate validation >$(BUILD)/validation.md
	@cp $(BUILD)/validation.md docs/validation.md

lint: $(BUILD)/scripts/key_reference node_modules
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P $(shell nproc) -I {} clang-tidy --quiet {} -- $(LANGUAGE) 2>&1 >$(BUILD)/tidy.log | \
	    { grep -v ' generated\.$$' || true; }; cat $(BUILD)/tidy.log; test ! -s $(BUILD)/tidy.log
	shellcheck $(SHELL_SCRIPTS)
	npx prettier --log-level warn --check $(WEB_FILES)
	npx eslint $(filter-out %.ts,$(WEB_FILES))
	npx tsc
	$< | diff -u docs/scenario-keys.md - || { echo 'The key table has changed; run `make docs`.'; false; }

format: node_modules
	@clang-format -i $(C_FILES)
	@npx prettier --log-level warn --write $(WEB_FILES)

docs: $(BUILD)/scripts/key_reference
	$< >docs/scenario-keys.md

clean:
	rm -rf build

node_modules: package-lock.json
	npm ci --no-audit --no-fund --silent
	@touch $@

libraries:
	@scripts/setup --check build

$(BUILD)/rocesim: $(call objects,$(CLI_SOURCES)) $(BUILD)/obj/web_assets.o $(BUILD)/librocesim.a
	@$(LINK) $(PROGRAM_LIBS)

$(BUILD)/librocesim.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/librocesim.so: $(LIBRARY_OBJECTS) src/api/exports.map
	@$(LINK) -shared -Wl,--version-script=src/api/exports.map

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT_OBJECTS) $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK) -fno-lto -lcmocka

$(BUILD)/tests/test_validation: $(VALIDATION_OBJECTS)

$(BUILD)/validation/validate: $(call objects,validation/main.c) $(VALIDATION_OBJECTS) $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/bench/bench: $(call objects,bench/bench.c bench/htsim.c bench/process.c) $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/bench/studies: $(call objects,bench/studies.c bench/process.c $(wildcard src/workers/*.c)) $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK) $(PROGRAM_LIBS)

$(BUILD)/bench/on_oracle: $(call objects,bench/on_oracle.c tests/support/oracle.c) $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK)

build/fuzz/requests: $(call objects,src/web/scene.c $(filter-out %/server.c,$(wildcard src/web/live/*.c)))
$(FUZZERS): build/fuzz/%: $(call objects,fuzz/%.c fuzz/fuzz.c) $(BUILD)/librocesim.a
	@$(LINK) -fsanitize=fuzzer -Wl,--wrap=machine_memory

$(BUILD)/scripts/%: $(BUILD)/obj/scripts/%.o $(BUILD)/librocesim.a
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/obj/bundled_files.o: FILES := $(BUNDLED)
$(BUILD)/obj/bundled_files.o: $(BUNDLED) $(sort $(dir $(BUNDLED)))
$(BUILD)/obj/web_assets.o: FILES := $(ASSETS) $(CHART_JS)
$(BUILD)/obj/web_assets.o: $(ASSETS) src/web/assets $(wildcard $(CHART_JS))
$(BUILD)/obj/bundled_files.o $(BUILD)/obj/web_assets.o: scripts/bundle | libraries
	@mkdir -p $(@D)
	@scripts/bundle $(basename $(@F)) $(FILES) >$(@:.o=.c)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $(@:.o=.c)

$(BUILD)/obj/identity.o: scripts/stamp $(sort $(filter src/% include/%,$(C_FILES)))
	@mkdir -p $(@D)
	@$^ >$(@:.o=.c)
	@$(CC) $(ALL_CFLAGS) -c -o $@ $(@:.o=.c)

# Installing or removing MPI rebuilds the one file that knows of it.
$(BUILD)/obj/src/workers/ranks.o: $(BUILD)/mpi-$(MPI)
$(BUILD)/mpi-%:
	@mkdir -p $(@D)
	@rm -f $(BUILD)/mpi-*
	@touch $@

$(BUILD)/obj/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(addprefix $(BUILD)/obj/,*.d */*.d */*/*.d */*/*/*.d))
