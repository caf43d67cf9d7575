.PHONY: demo test quick lint install

# Not from here, where pyenv refuses to start if it lacks the version in .python-version.
demo test quick lint install:
	@cd / && $(or $(PYTHON),python3) "$(CURDIR)/scripts/dev.py" $@
