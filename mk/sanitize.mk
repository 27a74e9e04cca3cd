# AddressSanitizer, UndefinedBehaviorSanitizer and gcc's static analyser.

HOST_PROGRAMS := $(filter-out %/idshim-init,$(PROGRAMS))
SANITIZED := $(BUILD)/sanitize
SANITIZE_CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
# As shared libraries, the second of the two would ignore log_path.
SANITIZE_LDFLAGS := -static-libasan -static-libubsan
# What feeds the host's programs their input. The rest is about the supervisor, or about the
# programs' linking, memory and system calls, which a sanitizer changes.
SANITIZE_TESTS := $(patsubst %,bats/bundle/%.bats,callers command-line config events exec grants \
	hook record refusals)

.PHONY: test-sanitize instrumented analyze

test-sanitize:
	@$(MAKE) $(SUBMAKE_FLAGS) $(BUILD)/idshim-init
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(SANITIZED) CC=gcc STATIC=-pie FORTIFY= \
		CFLAGS='$(SANITIZE_CFLAGS)' LDFLAGS='$(SANITIZE_LDFLAGS)' \
		SANITIZER_REPORTS=$(abspath $(SANITIZED))/reports instrumented
	@cp $(BUILD)/idshim-init $(SANITIZED)
	@rm -rf $(SANITIZED)/reports && mkdir -m 777 $(SANITIZED)/reports
	@IDSHIM_BUILD=$(SANITIZED) scripts/tally \
		'tests/unit/run $(UNIT_TESTS:$(BUILD)/%=$(SANITIZED)/%)' \
		'bats/run --setup bundle-crun $(SANITIZE_TESTS)' \
		'tests/unit/instrumented/reports $(SANITIZED)/reports'

instrumented: $(HOST_PROGRAMS) unit-tests

ifdef SANITIZER_REPORTS
SANITIZER_OPTIONS := $(call objects,tests/unit/instrumented/sanitizer.c)
$(SANITIZER_OPTIONS): ALL_CPPFLAGS += -DSANITIZER_REPORTS='"$(SANITIZER_REPORTS)"'
$(HOST_PROGRAMS): $(SANITIZER_OPTIONS)
endif

# Each source is a test, which passes if it becomes an object. None may be left from an earlier run.
analyze:
	@rm -rf $(BUILD)/analyze
	@$(MAKE) $(SUBMAKE_FLAGS) -k BUILD=$(BUILD)/analyze CC=gcc CFLAGS='-O2 -fanalyzer -Werror' \
		$(SOURCES:%.c=$(BUILD)/analyze/obj/%.o) || true
	@for source in $(SOURCES); do \
		test -f $(BUILD)/analyze/obj/$${source%.c}.o || printf 'not '; \
		echo "ok - analyze $$source"; \
	done | awk -f tests/unit/summary.awk
