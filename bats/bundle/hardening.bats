#!/usr/bin/env bats
# The compiler's and the linker's defences, in the built programs.

load ../lib/helpers

# Prints the defences that a program has. A static C library brings protected code of its own, so
# the last two are read from functions of ours.
defences() {
	local headers found=()
	headers=$(readelf --wide --file-header --program-headers --dynamic "$1") || return
	! grep -Eq 'Type: +DYN' <<<"$headers" || found+=(pie)
	! grep -q GNU_RELRO <<<"$headers" || found+=(relro)
	! grep -q BIND_NOW <<<"$headers" || found+=(now)
	! grep -Eq 'GNU_STACK .* RW +0' <<<"$headers" || found+=(no-exec-stack)
	! objdump --disassemble=main "$1" | grep -q '<__stack_chk_fail' || found+=(stack-protector)
	! objdump --disassemble=text_vformat "$1" | grep -q 'snprintf_chk[@>]' || found+=(fortify)
	echo "${found[*]}"
}

@test "each program has every defence" {
	local program
	for program in idshim idshim-init idshim-hook idshimctl; do
		assert_equal "$program: $(defences "$BUILD/$program")" \
			"$program: pie relro now no-exec-stack stack-protector fortify"
	done
}

@test "a program that is built without them shows none, static or not" {
	local linking
	cd "$BATS_TEST_TMPDIR"
	cat >main.c <<-'C'
		#include "base/text.h"
		int main(void)
		{
		    char name[64] = "name";
		    return !text_format("%s", name);
		}
	C
	for linking in -no-pie -static; do
		cc -O2 -D_GNU_SOURCE -U_FORTIFY_SOURCE -fno-stack-protector -fno-PIE "$linking" \
			-Wl,-z,norelro,-z,lazy,-z,execstack -I"$REPO/libshim" -o plain \
			main.c "$REPO"/libshim/base/{text,mem}.c
		run defences plain
		assert_success
		assert_output ''
	done
}
