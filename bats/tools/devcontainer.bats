#!/usr/bin/env bats
# The dev containers CLI, run by a user who may use Docker.

load ../lib/helpers
load ../lib/tools

bats_require_minimum_version 1.5.0

setup_file() {
	import_workloads devcontainer-base
	install_docker_plugins "$WORK/home/idshim-test"
	chown -R 4000:4000 "$WORK/home/idshim-test"
}

devcontainer() {
	as_person /run/engines/clients/bin/{node,devcontainer} "$1" --workspace-folder "$PROJECTS/site" "${@:2}"
}

@test "up and exec work on a stock kind of image, and the workspace is writable" {
	# The CLI builds an image, and a build wants the default network.
	restart_engine '{"bridge": ""}'
	chgrp 4000 "${DOCKER_HOST#unix://}"
	make_checkout
	as_person mkdir "$PROJECTS/site/.devcontainer"
	as_person tee "$PROJECTS/site/.devcontainer/devcontainer.json" <<<'{"image": "devcontainer-base",
		"postCreateCommand": "whoami >created"}'
	configure_for_projects devcontainers.json

	devcontainer up
	run --separate-stderr devcontainer exec sh -c 'echo ~; cat created; git add -A; git commit -qm Second; grep NoNewPrivs /proc/self/status'
	assert_output $'/home/vscode\nvscode\nNoNewPrivs:\t1'
	assert_equal "$(as_person git -C "$PROJECTS/site" log -1 --format=%s)$(foreign_files)" Second
}
