/* Ctrl-C, SIGTERM and SIGHUP remove unfinished outputs before they end the process. */
#pragma once

/* Starts a thread on the first call, so it is left until there is something to remove. */
void signals_watch(void);
/* From now on Ctrl-C cancels jobs, and ends the process only if it comes again before
 * signals_resume(). */
void signals_only_interrupt(void);
void signals_resume(void);
