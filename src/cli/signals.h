/* Ctrl-C, SIGTERM and SIGHUP remove unfinished outputs before they end the process. */
#pragma once

/* Starts a thread on the first call, so it is left until there is something to remove. */
void signals_watch(void);
