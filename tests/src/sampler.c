/* An extension that samples Ruby's frames from a signal handler, as stackprof and its like do. */
#include <signal.h>
#include <sys/time.h>

int rb_during_gc(void);
int rb_profile_frames(int start, int limit, unsigned long *frames, int *lines);
int ruby_native_thread_p(void);
void rb_define_variable(const char *name, unsigned long *value);

/* A fixnum. */
static unsigned long samples = 1;

static void sample(int signal) {
    unsigned long frames[64];
    int lines[64];
    if (ruby_native_thread_p() && !rb_during_gc() && rb_profile_frames(0, 64, frames, lines) > 0) samples += 2;
}

void Init_sampler(void) {
    struct sigaction action = {.sa_handler = sample, .sa_flags = SA_RESTART};
    struct itimerval often = {{0, 50}, {0, 50}};
    rb_define_variable("$samples", &samples);
    sigaction(SIGALRM, &action, 0);
    setitimer(ITIMER_REAL, &often, 0);
}
