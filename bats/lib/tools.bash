# What the tests of bats/tools share: idshim as the default runtime, and the clients on PATH.
# shellcheck disable=SC2034 # The tests use $PROJECTS.

# shellcheck source-path=SCRIPTDIR
{
	source "$REPO/bats/lib/ctl.bash"
	source "$REPO/bats/lib/shared.bash"
	source "$REPO/bats/lib/workloads.bash"
}

PATH=$PATH:/run/engines/clients/bin

# Makes $PROJECTS, which stands for /srv/projects and belongs to the host's user, 4000:4000.
tool_setup() {
	common_setup
	make_idshim_default
	PROJECTS=$BATS_TEST_TMPDIR/projects
	install -d -o 4000 -g 4000 "$PROJECTS"
}

setup() {
	tool_setup
}

teardown() {
	restore_default_runtime
}

# configure_for_projects FILE: uses an example, with that folder and its owner in place of the manual's.
configure_for_projects() {
	configure "$(sed "s|/srv/projects|$PROJECTS|; s|1500:1500|4000:4000|" "$REPO/examples/tools/$1")"
}

# as_person COMMAND...: runs it as the host's user.
as_person() {
	setpriv --reuid 4000 --regid 4000 --clear-groups env HOME="$WORK/home/idshim-test" "$@"
}

# Makes $PROJECTS/site, a git checkout with a C program.
make_checkout() {
	as_person mkdir "$PROJECTS/site"
	as_person bash -ec 'cd "$0"; git init -q; git config user.name test; git config user.email test@example.org
		echo "int puts(const char *); int main(void) { return puts(\"one\") < 0; }" >hello.c
		printf "hello: hello.c\n\ttcc -o hello hello.c\n" >Makefile; echo hello >.gitignore
		git add .; git commit -qm First' "$PROJECTS/site"
}

# Prints the files in that checkout that are not the host's user's.
foreign_files() {
	find "$PROJECTS/site" ! -uid 4000 -o ! -gid 4000
}

# Lets the client find the plug-ins for Compose and buildx.
install_docker_plugins() {
	mkdir -p "$1/.docker/cli-plugins"
	ln -sf /run/engines/clients/bin/docker-{compose,buildx} "$1/.docker/cli-plugins"
}
