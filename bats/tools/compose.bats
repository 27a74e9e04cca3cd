#!/usr/bin/env bats
# Compose v2: an application and PostgreSQL.

load ../lib/helpers
load ../lib/tools

setup_file() {
	import_workloads postgres node
	install_docker_plugins "$HOME"
	cat >"$WORK/compose.yaml" <<-'YAML'
		services:
		  db:
		    image: postgres
		    volumes: ["pgdata:/var/lib/postgresql/data"]
		    healthcheck: {test: pg_isready -h 127.0.0.1, interval: 500ms, retries: 240}
		  app:
		    image: node
		    user: node
		    command: [node, -e, "require('http').createServer((q, r) => r.end()).listen(8080)"]
		    volumes: [/uploads]
		    depends_on: {db: {condition: service_healthy}}
		    healthcheck: {test: nc db 5432 -e true && wget -q -O- 127.0.0.1:8080, interval: 500ms, retries: 240}
		volumes:
		  pgdata:
	YAML
}

# compose PROJECT ARGUMENT...
compose() {
	docker compose --progress quiet --file "$WORK/compose.yaml" --project-name "$@"
}

@test "up, exec, down, up and a forced recreate keep the data, and a second project needs no grant" {
	configure_example compose.json
	compose shop up --wait
	sql shop-db-1 'create table kept as select 42 as answer'
	compose shop down
	compose shop up --wait
	compose shop exec app sh -c 'whoami >/uploads/file'

	compose shop up --wait --force-recreate
	assert_equal "$(compose shop exec db psql -tA -U postgres -c 'select answer from kept')" 42
	assert_equal "$(compose shop exec app cat /uploads/file)" node
	assert_equal "$(compose shop exec app sh -c "$CREDENTIALS")" "$(agent_credentials 1000 1000 node)"

	compose blog up --wait
	assert_equal "$(sql blog-db-1 "select count(*) from pg_tables where tablename = 'kept'")" 0
	compose blog down --volumes
	compose shop down --volumes
}
