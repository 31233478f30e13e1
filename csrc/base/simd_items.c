#include "base/simd_items.h"

#define AHEAD(chosen, lane) __builtin_popcount((chosen) & ((1 << (lane)) - 1))
#define PLACE(chosen, lane)                                                                        \
  ((chosen) >> (lane)&1 ? AHEAD(chosen, lane) : AHEAD(chosen, 8) + (lane)-AHEAD(chosen, lane))
#define LANE(chosen, lane) ((uint32_t)(lane) << 4 * PLACE(chosen, lane))
#define ORDER(c)                                                                                   \
  (LANE(c, 1) | LANE(c, 2) | LANE(c, 3) | LANE(c, 4) | LANE(c, 5) | LANE(c, 6) | LANE(c, 7))
#define FOUR(c) ORDER(c), ORDER((c) + 1), ORDER((c) + 2), ORDER((c) + 3)
#define SIXTEEN(c) FOUR(c), FOUR((c) + 4), FOUR((c) + 8), FOUR((c) + 12)
#define SIXTY_FOUR(c) SIXTEEN(c), SIXTEEN((c) + 16), SIXTEEN((c) + 32), SIXTEEN((c) + 48)

const uint32_t lam_pack_orders[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                       SIXTY_FOUR(192)};
