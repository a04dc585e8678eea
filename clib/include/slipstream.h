/* Slipstream's predicting client, for C and C++.
 *
 * Include the game's generated header, which includes this one. Each rendered frame does this:
 *
 *     slipstream_set_input(client, entity, &input, sizeof input);
 *     slipstream_advance(client, seconds);
 *     while (slipstream_poll(client, &event, data, sizeof data) == 1) { ... }
 *     count = slipstream_poses(client, poses, CAPACITY);
 *
 * Units are metres, seconds and radians. Axes are right-handed with Y up; a body's local +Z is
 * forward and its +X is left.
 *
 * Every function returns a negative slipstream_error, or else 0 or a count. A function that fills
 * an array returns the total count, and writes at most capacity elements; with a capacity of 0 the
 * array may be NULL. No pointer is retained after a call.
 *
 * Any thread may call, and calls for one client are serialised. The library has no C callbacks.
 * If the game's Go code calls C, a call from there for the same client returns SLIPSTREAM_FAILED,
 * except slipstream_last_error. The library contains a Go runtime, and must never be unloaded. */
#ifndef SLIPSTREAM_H
#define SLIPSTREAM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t slipstream_client; /* never 0, and never reused */
typedef uint64_t slipstream_entity; /* never 0, never reused, and the same on every peer */

enum slipstream_error {
  SLIPSTREAM_BAD_HANDLE = -1,
  SLIPSTREAM_BAD_ARGUMENT = -2, /* a null pointer, a wrong size, or a number out of range */
  SLIPSTREAM_NO_WORLD = -3,     /* no world is loaded */
  SLIPSTREAM_NO_ENTITY = -4,    /* the entity is not replicated to the client, or not controlled by it */
  SLIPSTREAM_DISCONNECTED = -5, /* disconnected or refused; call slipstream_connect again */
  SLIPSTREAM_FAILED = -6,       /* a load failure, mismatched rules, a malformed packet or a call that is not allowed now */
  SLIPSTREAM_TOO_SMALL = -7,    /* the buffer is too small; nothing was consumed */
  SLIPSTREAM_PANICKED = -8      /* Go code panicked; the client can only be destroyed */
};

/* Connection parameters. A NULL member selects the default. On loopback, all may be NULL. */
typedef struct slipstream_join {
  const char *address;     /* default localhost:7777 */
  const char *room;        /* default "1" */
  const char *token;       /* required except on loopback */
  const char *player;      /* the player name, used only without a token */
  const char *fingerprint; /* pins the host's certificate; if NULL, the certificate chain is verified */
  const char *roots;       /* PEM root certificates that replace the system's */
} slipstream_join;

enum slipstream_phase {
  SLIPSTREAM_IDLE,
  SLIPSTREAM_CONNECTING,
  SLIPSTREAM_WAITING, /* in a lobby, or waiting for a world's first state */
  SLIPSTREAM_PLAYING
};

typedef struct slipstream_status {
  int64_t tick, confirmed_tick;
  double round_trip; /* s */
  int32_t phase;
  uint32_t player; /* the client id that the server assigned */
  int32_t corrections, divergences, resyncs; /* counts since the world was loaded */
  int32_t events_dropped; /* the oldest events are dropped beyond 65,536 events or 64 MiB */
} slipstream_status;

/* The smoothed render pose of an entity. */
typedef struct slipstream_pose {
  slipstream_entity entity;
  double position[3];
  float rotation[4]; /* X, Y, Z, W */
} slipstream_pose;

typedef struct slipstream_wheel {
  float centre[3]; /* hub position in the car's local axes */
  float angle;     /* rotation about the axle */
  float spin;      /* rad/s */
  float load;      /* N; 0 in the air */
  float slip;      /* combined slip: 1 at peak friction, and more in a slide */
} slipstream_wheel;

/* The telemetry of an entity whose kind uses the built-in car. */
typedef struct slipstream_car {
  slipstream_entity entity;
  slipstream_wheel wheels[4]; /* front left, front right, rear left, rear right */
  float speed, rpm;
  float steering; /* steering angle, positive to the left */
  int32_t gear;   /* 1 for first, -1 for reverse */
} slipstream_car;

enum slipstream_event_type {
  SLIPSTREAM_WORLD = 1, /* a new world replaced all entities; data: its description */
  SLIPSTREAM_LOBBY,     /* the world and all its entities were unloaded */
  SLIPSTREAM_ENTERED,
  SLIPSTREAM_LEFT,
  SLIPSTREAM_DRIVER_CHANGED,
  SLIPSTREAM_EFFECT_STARTED, /* start playing the effect; data: its value struct */
  SLIPSTREAM_EFFECT_CONFIRMED,
  SLIPSTREAM_EFFECT_CANCELLED,
  SLIPSTREAM_MESSAGE /* data: the room's message */
};

typedef struct slipstream_event {
  slipstream_entity entity;
  uint64_t serial; /* the same in each stage of one effect */
  int32_t type;
  int32_t index;   /* the index of the effect, or of the entering entity's kind (-1 if the header omits that kind) */
  int32_t variant; /* of the entering entity */
  uint32_t driver; /* the new controlling client; 0 for none */
  int32_t size;    /* of the data, in bytes */
  int32_t unused;
} slipstream_event;

#ifndef SLIPSTREAM_TYPES_ONLY

/* Creates a client. layout is the constant from the game's header; a stale header is an error. */
int32_t slipstream_create(uint32_t layout, slipstream_client *client);
/* Leaves the room, which may block for up to a second, and frees the client. */
int32_t slipstream_destroy(slipstream_client client);
/* Copies the text of the client's last error, NUL-terminated, and returns its untruncated length.
 * For an invalid handle, it gives the process's last error that is not associated with a client. */
int32_t slipstream_last_error(slipstream_client client, char *text, int32_t capacity);

/* Starts joining a room over QUIC, without blocking: slipstream_advance reports a failure.
 * Calling it again reconnects, and keeps the client's world and control of its entities. */
int32_t slipstream_connect(slipstream_client client, const slipstream_join *join);
/* Sends the room a message of up to 16 KiB, reliably and in order. */
int32_t slipstream_send(slipstream_client client, const void *message, int32_t size);

/* For a custom transport, in place of slipstream_connect: load a world, pass in each received
 * packet, and after each advance read packets until the size is 0. A packet has at most 1,100
 * bytes. slipstream_load closes any connection, and slipstream_receive fails while there is one. */
int32_t slipstream_load(slipstream_client client, const void *description, int32_t size);
int32_t slipstream_receive(slipstream_client client, double seconds, const void *packet, int32_t size);
int32_t slipstream_next_packet(slipstream_client client, void *packet, int32_t capacity);

/* Lists the entities that the client controls. */
int32_t slipstream_driving(slipstream_client client, slipstream_entity *entities, int32_t capacity);
/* Sets the input struct of an entity that the client controls. It holds until it is set again. */
int32_t slipstream_set_input(slipstream_client client, slipstream_entity entity, const void *input, int32_t size);
/* Runs one frame at time seconds of the caller's clock: loads any new world, predicts, sends
 * packets, and computes the render poses. */
int32_t slipstream_advance(slipstream_client client, double seconds);

int32_t slipstream_get_status(slipstream_client client, slipstream_status *status);
int32_t slipstream_poses(slipstream_client client, slipstream_pose *poses, int32_t capacity);
int32_t slipstream_cars(slipstream_client client, slipstream_car *cars, int32_t capacity);
/* Lists the entities of a kind and their predicted states. size is that of the kind's state struct. */
int32_t slipstream_states(slipstream_client client, int32_t kind, slipstream_entity *entities, void *states, int32_t size, int32_t capacity);
/* Removes the oldest event and returns 1, or returns 0 if there is none. On SLIPSTREAM_TOO_SMALL,
 * event->size is the required capacity. If data is NULL, the event's data is discarded. */
int32_t slipstream_poll(slipstream_client client, slipstream_event *event, void *data, int32_t capacity);

#endif

#ifdef __cplusplus
}
#endif

#endif
