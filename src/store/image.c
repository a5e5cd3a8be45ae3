#include "store/image.h"

#include "store/datasets.h"

#include <stdlib.h>

static hid_t create_in_memory(const char *name)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, (size_t)MIB, false);
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    return file;
}

static bool copy_image(hid_t file, FILE *stream)
{
    ssize_t size = H5Fflush(file, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file, NULL, 0);
    void *image = size > 0 ? malloc((size_t)size) : NULL;
    bool copied = image && H5Fget_file_image(file, image, (size_t)size) == size;
    if (copied)
        fwrite(image, 1, (size_t)size, stream);
    free(image);
    return copied;
}

bool image_begin(Image *image, const char *path, Error *error)
{
    if (!output_open(&image->output, path, error))
        return false;
    image->quiet = quiet_begin();
    image->file = create_in_memory(image->output.temporary ? image->output.temporary : "/dev/null");
    return true;
}

bool image_end(Image *image, bool is_built, Error *error)
{
    is_built = is_built &&
               attribute_write(image->file, ".", "format", H5T_NATIVE_INT, &(int){RUN_FORMAT}) &&
               copy_image(image->file, image->output.stream);
    H5Fclose(image->file);
    quiet_end(image->quiet);
    if (is_built)
        return output_commit(&image->output, error);
    error_set(error, ERROR_SYSTEM, "cannot build %s in memory; free some, or lower trace.budget",
              image->output.path);
    output_discard(&image->output);
    return false;
}
