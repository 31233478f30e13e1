/* The connected parts of a mesh. */
#ifndef LAM_PARTS_H
#define LAM_PARTS_H

#include "mesh/mesh.h"

typedef enum { LAM_JOINED_BY_NODES, LAM_JOINED_BY_SIDES } lam_joint;

/* Fills part[element] with numbers from 0, in the order of the elements; returns how many. */
int32_t lam_mesh_number_parts(const lam_mesh *mesh, lam_joint joint, int32_t *part);

#endif
