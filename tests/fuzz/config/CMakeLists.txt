set(cli ${PROJECT_SOURCE_DIR}/cli)
gbt_fuzz(config SOURCES config.c ${cli}/log/log.c ${cli}/log/memory.c ${cli}/options/config.c
  ${cli}/options/paths.c ${cli}/options/settings.c LIBRARIES gbt_api gbt_gpu)
target_include_directories(fuzz_config PRIVATE ${cli})
