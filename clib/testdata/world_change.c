/* Joins a room whose first world loads, and asks it for a second world that does not.
 * Usage: world_change ADDRESS TOKEN FINGERPRINT */
#define _POSIX_C_SOURCE 199309L
#include <string.h>
#include <time.h>

#include "edgecases_game.h"

static slipstream_client client;
static double seconds;

static int advance_frame(void) {
  assert(seconds < 60);
  nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  return slipstream_advance(client, seconds += 0.005);
}

static int get_phase(void) {
  slipstream_status status;
  assert(slipstream_get_status(client, &status) == 0);
  return status.phase;
}

int main(int argc, char **argv) {
  assert(argc == 4);
  slipstream_join join = {.address = argv[1], .token = argv[2], .fingerprint = argv[3]};
  assert(slipstream_create(EDGECASES_LAYOUT, &client) == 0 && slipstream_connect(client, &join) == 0);
  while (get_phase() != SLIPSTREAM_PLAYING) assert(advance_frame() == 0);

  char text[200];
  assert(slipstream_receive(client, seconds, "x", 1) == SLIPSTREAM_FAILED);
  assert(slipstream_last_error(client, text, sizeof text) > 0 && strstr(text, "custom transport"));

  assert(slipstream_send(client, "fail", 4) == 0);
  while (advance_frame() != SLIPSTREAM_FAILED) {}
  assert(get_phase() == SLIPSTREAM_WAITING && slipstream_set_input(client, 1, "", 1) == SLIPSTREAM_NO_WORLD);
  slipstream_event event;
  while (slipstream_poll(client, &event, NULL, 0) == 1) {}
  assert(event.type == SLIPSTREAM_LOBBY);
  return slipstream_destroy(client);
}
