// Every rank runs every test, between the start and the end of SLEPc.

#include <slepcsys.h>

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

int main(int argc, char** argv) {
  PetscCall(SlepcInitializeNoArguments());
  const int failures = Catch::Session().run(argc, argv);
  PetscCall(SlepcFinalize());
  return failures;
}
