{{ exclusions_by('country') }}
