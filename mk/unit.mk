# The cmocka tests in tests/unit/, a program for each file. They need no root.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

# For a make within a make: quiet, and on every core unless the caller chose a number.
SUBMAKE_FLAGS = -s --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# A test stands in for a function NAME by defining __wrap_NAME. This gives the linker's options.
wrapped = $(patsubst __wrap_%,-Xlinker --wrap=%,$(sort $(shell grep -oh '__wrap_[a-z0-9_]*' $(1))))

.PHONY: test-unit unit-tests

test-unit:
	@$(MAKE) $(SUBMAKE_FLAGS) unit-tests
	@tests/unit/run $(UNIT_TESTS)

unit-tests: $(UNIT_TESTS)

# Optimizing the tests would take longer than running them.
$(BUILD)/obj/tests/unit/%.o: ALL_CFLAGS += -O0 -Wno-missing-prototypes -Wno-missing-field-initializers
$(BUILD)/obj/tests/unit/%.o: FORTIFY =

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(BUILD)/libshim.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -pie $(ALL_LDFLAGS) $(call wrapped,tests/unit/$*.c) \
		-o $@ $^ -lcmocka -lyajl_s -lyaml -lmount -lcap -lseccomp

-include $(wildcard $(BUILD)/obj/tests/unit/*.d)
