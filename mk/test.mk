.PHONY: test test-matrix

test:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@IDSHIM_BUILD=$(BUILD) scripts/tally '$(MAKE) -s test-unit' bats/run

test-matrix:
	@scripts/need-packages @test
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@scripts/fetch-engines
	@IDSHIM_BUILD=$(BUILD) bats/run --matrix
