#!/usr/bin/env bats
# CI jobs, whose volumes root fills under generated names.

load ../lib/helpers
load ../lib/tools

setup_file() {
	import_workloads node developer
}

run_act() {
	run act --directory "$PROJECTS/site" --platform ubuntu-latest=node --pull=false --action-offline-mode \
		--container-daemon-socket - --no-cache-server --artifact-server-addr 127.0.0.1 "$@"
	assert_success
}

@test "a workflow checks out, builds and caches under act, with one pattern grant and no socket" {
	configure_example ci.json
	make_checkout
	mkdir -p "$PROJECTS/site/.github/workflows"
	cat >"$PROJECTS/site/.github/workflows/build.yml" <<-'YAML'
		on: push
		jobs:
		  build:
		    runs-on: ubuntu-latest
		    steps:
		      - uses: actions/checkout@v4
		      - name: Build
		        run: |
		          node -p 'fs.readFileSync("hello.c").length' >size
		          touch .github/output; sed -i s/one/two/ hello.c; git diff --stat
		          echo "built=$(whoami)" >>"$GITHUB_ENV"
		          test ! -e /var/run/docker.sock
		      - name: Cache
		        run: |
		          if cmp size "$RUNNER_TOOL_CACHE/size"; then echo "hit for $built"; else cp size "$RUNNER_TOOL_CACHE"; echo "miss for $built"; fi
	YAML
	chown -R 4000:4000 "$PROJECTS"
	local result
	for result in miss hit; do
		run_act
		assert_contains "$result for node"
	done

	# The recipe's way to files that a step can rewrite in place.
	configure "$(jq --arg path "$PROJECTS" '.grants = [{$path, access: "rw", identities: "any", owner: "4000:4000"}]' "$CONFIG")"
	echo '      - run: echo >>hello.c' >>"$PROJECTS/site/.github/workflows/build.yml"
	run_act --bind
}

@test "a job owns what a root helper has put in its volume" {
	local volume=runner-$RANDOM-project-7
	configure_example ci.json
	make_checkout
	bare_run --rm --user 0 -v "$volume:/builds" -v "$PROJECTS:/projects:ro" developer sh -c 'umask 077; cp -r /projects/site /builds'
	run engine run --rm -v "$volume:/builds" -w /builds/site developer sh -c 'make -s && ./hello && git status --short && id -u'
	assert_output $'one\n1000'
	run engine run --rm -v "other-$volume:/builds" developer true
	assert_refused mount-forbidden
}
