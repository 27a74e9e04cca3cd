plugin "docker" {
  config {
    allow_runtimes = ["idshim"]
  }
}
