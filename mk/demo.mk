.PHONY: demo

# A second make, so that the compiler is there before anything is compiled, under -j too.
demo:
	@scripts/need-packages @demo
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@scripts/demo $(BUILD)
