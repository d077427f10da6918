set(cli ${PROJECT_SOURCE_DIR}/cli)
gbt_fuzz(config SOURCES config.c ${cli}/config.c ${cli}/old_keys.c ${cli}/outcome.c ${cli}/paths.c
  ${cli}/settings.c LIBRARIES gbt_api gbt_gpu)
target_include_directories(fuzz_config PRIVATE ${cli})
