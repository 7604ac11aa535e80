#include "report/conclude.h"

#include "present/present.h"
#include "report/publish.h"

enum exit_status conclude(const char *folder, bool publish)
{
    struct results *results = results_read(folder, NULL);
    if (!results)
        return EXIT_CASE_FAILED;
    bool failed = false;
    for (size_t i = 0; i < results->record_count; i++)
        failed |= status_failed(results->records[i].status);
    if (publish) {
        failed |= !publish_folder(folder);
    } else {
        struct study *study = study_new(results);
        present_study(stdout, study);
        study_free(study);
        fflush(stdout);
        fprintf(stderr, "The results are in %s.\n", folder);
    }
    results_free(results);
    return failed ? EXIT_CASE_FAILED : EXIT_FINE;
}
