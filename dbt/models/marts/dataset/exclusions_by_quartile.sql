{{ exclusions_by('quartile') }}
