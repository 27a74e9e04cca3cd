# Line and branch coverage of libshim/, from the unit tests and the plain bundles.
#
# idshim-init is the ordinary one, since it could not write counters from inside a container. So
# guest/ counts only as far as the unit tests reach it.

COVERED := $(BUILD)/coverage
COVERAGE_GOAL := 90
# Only in a GNU dialect does gcc know execv, and write the counters before it.
COVERAGE_CFLAGS := -std=gnu11 -O0 --coverage
# Left out: tests of the programs' linking, memory and system calls, which the counters change.
COVERAGE_TESTS := $(filter-out $(patsubst %,bats/bundle/%.bats,hardening programs), \
	$(wildcard bats/bundle/*.bats))

.PHONY: coverage

# Tests run the programs as several users, and all must be able to add to the counters.
coverage:
	@$(MAKE) $(SUBMAKE_FLAGS) $(BUILD)/idshim-init
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(COVERED) CC=gcc FORTIFY= CFLAGS='$(COVERAGE_CFLAGS)' instrumented
	@cp $(BUILD)/idshim-init $(COVERED)
	@for notes in $$(find $(COVERED) -name '*.gcno'); do \
		install -m 666 /dev/null $${notes%.gcno}.gcda; \
	done
	@IDSHIM_BUILD=$(COVERED) scripts/tally \
		'tests/unit/run $(UNIT_TESTS:$(BUILD)/%=$(COVERED)/%)' \
		'bats/run --setup bundle-runc --setup bundle-crun $(COVERAGE_TESTS)' \
		'tests/unit/instrumented/coverage $(COVERED) $(COVERAGE_GOAL)'
