# Passes TAP through, and ends with the totals. Fails if a test failed or none ran.
{ print; fflush() }
/^ok / { passed++ }
/^not ok / { failed++ }
END {
	printf "%d passed, %d failed\n", passed, failed
	exit failed || !passed
}
